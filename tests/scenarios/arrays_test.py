"""Files as people and their programs save them, on every command that reads arrays."""

import struct
import subprocess

import numpy as np
import pytest
from support import CLPREC, POCL, clprec, valid

TABLE = np.array([[1.5, -2.25], [0.125, 1234.5], [-3.75, 0.5], [7.5, 8.0]])
COPY = "kernel void k(global double* t) { t[get_global_id(0)] += 0; }"


def text(separator=",", mark=".", end="\n", top=(), header=True, form="{}"):
    rows = [[form.format(value).replace(".", mark) for value in row] for row in TABLE]
    lines = [*top, *map(separator.join, [["x", "y"]] * header + rows)]
    return "".join(line + end for line in lines)


SAVED = {
    "plain": text().encode(),
    "no header": text(header=False).encode(),
    "blanks and CR": text(" ", end="\r", form="{:12.4f}").encode(),
    "tabs and CRLF": text("\t", end="\r\n").encode(),
    "doubled CR": text(end="\r\r\n").encode(),
    "German Excel": text(";", ",", "\r\n", ["sep=;", "Messwerte;", ";"]).encode("utf-8-sig"),
    "quoted decimal commas": text(",", ",", form='"{}"').encode(),
    "dated title": text(top=["Run 12, 2025-11-30", "Samples,4"]).encode(),
    "Latin-1 title": text(top=["Größe in µm", ""]).encode("latin-1"),
    "UTF-16": text("\t", top=["𝄞 Résumé"]).replace("-", "\u2212").encode("utf-16"),
    "big-endian UTF-16": ("\ufeff" + text()).encode("utf-16-be"),
    "Fortran's exponents": text(" ", header=False, form="{:.6E}").replace("E", "D").encode(),
    "comments": text(" ", top=["# run 7 of 2024"]).replace("8.0", "8.0 # last").encode(),
    "pandas's index": ",x,y\n".encode() + "".join(
        f"{i},{x},{y}\n" for i, (x, y) in enumerate(TABLE)).encode(),
    "R's row names": '"x" "y"\n'.encode() + "".join(
        f'"{i + 1}" {x} {y}\n' for i, (x, y) in enumerate(TABLE)).encode(),
    "Matrix Market": "%%MatrixMarket matrix array real general\n% made in 2024\n4 2\n".encode()
    + "".join(f"{value}\n" for value in TABLE.T.flat).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_command_reads_the_same_values_however_they_were_saved(form, tmp_path):
    (tmp_path / "t").write_bytes(SAVED[form])
    (tmp_path / "k.cl").write_text(COPY)
    np.save(tmp_path / "t.npy", TABLE)

    def run(*arguments, **options):
        return clprec(*arguments, cwd=tmp_path, **options)

    def digest(name):
        [case] = valid(run("--function add --type double --width 1 --json - --inputs", name, POCL)
                       )["devices"][0]["results"]
        return case["inputs"], case["digest"]

    run("compare t t.npy")
    assert digest("t") == digest("t.npy")
    found = valid(run("advise x/y --data t --tolerance 1e-6 --json -", POCL), "advise")
    worst = found["devices"][0]["types"]["float"]["worst"]["args"]
    assert found["count"] == 4 and list(map(float.fromhex, worst)) in TABLE.tolist()
    run("kernel k.cl --global 8 --local 8 --arg inout:t --save .", POCL)
    assert np.array_equal(np.load(tmp_path / "t-A.npy"), TABLE)


@pytest.mark.parametrize("content, cause", [
    ("1.5\t\t2.5\n", "line 1: a cell is empty"),
    ("1.234;2,5\n", "decimal mark is ','"),
    ("NA,NA\n1.5,2.5\n", "line 1: 'NA' is not a number"),
    ("x,y\nabout 1.5,2\n3,4\n", "line 2: 'about 1.5' is not a number"),
    ("-1.5000-2.5000\n1.5 3.5\n2.5 3.5\n", "line 1: it has 1 value")])
def test_every_command_refuses_the_same_damage(content, cause, tmp_path):
    (tmp_path / "t").write_text(content)
    (tmp_path / "k.cl").write_text(COPY)
    for command in ("compare t t", "advise --sum t --tolerance 1", "--function pow --inputs t",
                    "advise x+y --data t --tolerance 1", "kernel k.cl --global 1 --arg in:t"):
        driver = [] if command.startswith("compare") else POCL
        assert cause in clprec(command, driver, status=2, cwd=tmp_path).stderr


@pytest.fixture
def compare(tmp_path):
    def run(name, wanted, status=0):
        np.save(tmp_path / "wanted.npy", wanted)
        done = clprec("compare", name, "wanted.npy --json -", status=status, cwd=tmp_path)
        return done.stderr if status == 2 else valid(done, "compare")
    return run


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_archive_gives_each_array_by_name(compare, tmp_path, save):
    big = np.random.default_rng(0).random((300, 200))
    save(tmp_path / "a.npz", big=big, f=np.asfortranarray(big), double=TABLE)
    save(tmp_path / "one.npz", TABLE)
    for name, wanted in [("a.npz:big", big), ("a.npz:f", big), ("a.npz:double", TABLE),
                         ("a.npz:big:3", big[:, 2]), ("one.npz", TABLE)]:
        compare(name, wanted)
    assert "one of: big, f, double" in compare("a.npz", big, 2)
    assert "no array 'c'" in compare("a.npz:c", big, 2)
    damaged = bytearray((tmp_path / "a.npz").read_bytes())
    damaged[20000] ^= 1
    (tmp_path / "a.npz").write_bytes(damaged)
    assert "damaged" in compare("a.npz:big", big, 2)


def test_complex_numbers_are_read_from_every_format(compare, tmp_path):
    z = (TABLE + 1j * TABLE[::-1]) * [1, 1e-5]
    np.save(tmp_path / "z.npy", np.asfortranarray(z.astype(">c16")))
    np.savetxt(tmp_path / "z.txt", z)
    np.savetxt(tmp_path / "z.csv", z, delimiter=",")
    z.tofile(tmp_path / "z.bin")
    (tmp_path / "pairs.txt").write_text(
        "".join(f"({a.real!r}, {a.imag!r}) ({b.real!r},{b.imag!r})\n" for a, b in z.tolist()))
    (tmp_path / "matlab.csv").write_text(
        "".join(f"{a.real!r}{a.imag:+}i,{b.real!r}{b.imag:+}i\n" for a, b in z.tolist()))
    for name in ("z.npy", "z.txt", "z.csv", "z.bin:complex:double", "pairs.txt", "matlab.csv"):
        assert compare(name, z)["elements"] == 16
        assert compare(name, z.conj(), 1)["mismatches"] == 8
    compare("z.npy:2", z[:, 1])
    assert "complex" in compare("z.npy", z.real, 2)
    assert "complex" in clprec("advise --tolerance 1 --sum", tmp_path / "z.npy", status=2).stderr


def records(*arrays, marker="<i"):
    return b"".join(struct.pack(marker, a.nbytes) + a.tobytes() + struct.pack(marker, a.nbytes)
                    for a in arrays)


def test_fortran_records_lose_their_markers(compare, tmp_path):
    x = np.random.default_rng(1).random(3000)
    halves = (struct.pack("<i", -8000) + x[:1000].tobytes() + struct.pack("<ii", 8000, 16000)
              + x[1000:].tobytes() + struct.pack("<i", -16000))
    for content in (records(x), records(*x.reshape(30, 100)), records(x, marker="<q"), halves,
                    records(x.astype(">f8"), marker=">i"), records(x[:0], x),
                    records(x[:0], x[:1500], x[:0], x[1500:], marker="<q")):
        (tmp_path / "f").write_bytes(content)
        assert "Fortran record" in compare("f:double", x)["notes"][0]
    (tmp_path / "f").write_bytes(records(np.int32([3000]), x))
    assert "2 records of 4, 24000 bytes" in compare("f:double", x, 2)
    compare("f:double:2", x)
    compare("f:int:1", np.int32([3000]))
    (tmp_path / "f").write_bytes(records(x[:0], np.int32([3000]), x))
    compare("f:double:3", x)
    # Integers may look like markers by chance, and zeros always do.
    np.int32([4, 7, 4]).tofile(tmp_path / "f")
    assert "add :fortran" in compare("f:int", np.int32([4, 7, 4]))["notes"][0]
    compare("f:fortran:int", np.int32([7]))
    np.zeros(8).tofile(tmp_path / "f")
    assert compare("f:double", np.zeros(8))["notes"] == []
    assert "whole unformatted" in compare("f:fortran:double", x, 2)


@pytest.mark.parametrize("kind, body, wanted", [
    ("coordinate real general", "2 3 2\n2 1 1.5\n1 3 -2e0", [[0, 0, -2], [1.5, 0, 0]]),
    ("coordinate integer symmetric", "2 2 2\n1 1 4\n2 1 7", [[4, 7], [7, 0]]),
    ("coordinate pattern general", "2 2 1\n1 2", [[0, 1], [0, 0]]),
    ("coordinate complex hermitian", "2 2 2\n1 1 4 0\n2 1 1 2", [[4, 1 - 2j], [1 + 2j, 0]]),
    ("array real symmetric", "2 2\n1\n2\n3", [[1, 2], [2, 3]]),
    ("array real skew-symmetric", "3 3\n1\n2\n3", [[0, -1, -2], [1, 0, -3], [2, 3, 0]]),
    ("coordinate real general", "2 2 2\n1 1 1", "cut short after 1 of its 2"),
    ("coordinate real general", "2 2 1\n1 1 1\n2 2 1", "line 4: it has more than its 1"),
    ("coordinate real general", "2 2 1\n3 1 1", "line 3: '3' is not a whole number from 1 to 2"),
    ("coordinate real symmetric", "2 2 2\n2 1 1\n1 2 1", "entry (1, 2) twice"),
    ("coordinate real general", "65536 65537 0", "limit of 2^32")])
def test_matrix_market(compare, tmp_path, kind, body, wanted):
    (tmp_path / "m").write_text(f"%%MatrixMarket matrix {kind}\n{body}\n")
    if isinstance(wanted, str):
        assert wanted in compare("m", TABLE, 2)
    else:
        compare("m", np.array(wanted))


def test_integers_keep_all_their_bits(compare, tmp_path):
    for dtype, value in (("i8", 2**53 + 1), ("i8", 1 - 2**63), ("u8", 2**64 - 1)):
        np.save(tmp_path / "a.npy", np.array([1, value], dtype))
        (tmp_path / "a.txt").write_text(f"1\n{value}\n")
        (tmp_path / "b.txt").write_text(f"1\n{value - 1}\n")
        for name in ("a.npy", "a.txt"):
            compare(name, np.array([1, value], dtype))
            found = compare(name, np.array([1, value - 1], dtype), 1)
            assert (found["max_ulp"], found["worst"][0]["a"]) == (1, str(value))
        for more in ("", "--numbers"):
            assert "noise" not in clprec("compare a.txt b.txt", more, status=1, cwd=tmp_path).stdout
    (tmp_path / "k.cl").write_text("kernel void k(global ulong* t) { t[1] -= 2; }")
    clprec("kernel k.cl --global 1 --arg inout:a.txt --save .", POCL, cwd=tmp_path)
    assert np.load(tmp_path / "t-A.npy").tolist() == [1, 2**64 - 3]
    assert "more digits than a double" in clprec("advise --tolerance 1 --sum a.txt", status=2,
                                                 cwd=tmp_path).stderr


def test_text_that_holds_only_floats_gets_a_note(tmp_path):
    x = np.random.default_rng(2).random(50)
    for values, is_noted in ((x.astype("f4"), True), (x, False), (np.arange(50) / 4, False)):
        np.savetxt(tmp_path / "a", values)
        assert ("add --type float" in clprec("compare a a", cwd=tmp_path).stdout) == is_noted


def test_columns_in_another_order_are_refused(tmp_path):
    (tmp_path / "a").write_text("x,y\n1.5,2.5\n")
    (tmp_path / "b").write_text("y,x\n1.5,2.5\n")
    assert "another order" in clprec("compare a b", status=2, cwd=tmp_path).stderr
    (tmp_path / "b").write_text("Y,X\n1.5,2.5\n")
    assert "another order" in clprec("compare a b", status=2, cwd=tmp_path).stderr
    (tmp_path / "b").write_text("X,Y\n1.5,2.5\n")
    assert "headers differ" not in clprec("compare a b", cwd=tmp_path).stdout


def test_a_fortran_order_array_may_come_through_a_pipe(tmp_path):
    np.save(tmp_path / "f.npy", np.asfortranarray(TABLE))
    subprocess.run(["bash", "-c", '"$0" compare <(cat f.npy) f.npy', CLPREC], cwd=tmp_path,
                   check=True)


def test_the_limits_on_size_hold_exactly(tmp_path):
    def run(command, content, status=0, driver=()):
        (tmp_path / "a").write_bytes(content)
        return clprec(command, list(driver), status=status, cwd=tmp_path).stderr

    (tmp_path / "one").write_text("1\n")
    for extra, status in ((0, 0), (1, 2)):
        assert ("64 MiB" in run("compare a one", b"1".ljust(2**26 + extra) + b"\r\n", status)
                ) == bool(extra)
        assert ("4096" in run("compare a one", b"1.".ljust(4096 + extra, b"0"), status)
                ) == bool(extra)
        header = b"{'descr': '<f8', 'fortran_order': False, 'shape': (%s)}"
        for shape, size, cause in ((b"1," * (64 + extra), 512, "64 dimensions"),
                                   (b"", 2**16 + extra, "64 KiB")):
            npy = (b"\x93NUMPY\2\0" + struct.pack("<I", size) + (header % shape).ljust(size)
                   + struct.pack("<d", 1))
            assert (cause in run("compare a one", npy, status)) == bool(extra)
        assert ("64 MiB" in run("--function exp --type float --width 1 --inputs a",
                                b"1\n#".ljust(2**26 + extra), status, POCL)) == bool(extra)
        # The wrong name ends the command once the source is read and built.
        source = COPY.encode().ljust(2**22 + extra)
        assert ("4 MiB" in run("kernel a --global 1 --name none", source, 2, POCL)) == bool(extra)


@pytest.mark.parametrize("top", [
    "Run 12", "2025-11-30", "30.11.2025 14:05", "Results\nat 300.5 K\n", "Mesh 64 x 64\nSeed: 3"])
@pytest.mark.parametrize("table, wanted", [
    ("x\n1.5\n2.5\n", [1.5, 2.5]), ("x y\n1.5 2\n", [1.5, 2]), ("x;y\n1,5;2\n", [1.5, 2]),
    ("t (s)  v (m/s)\n1.5 2\n", [1.5, 2]), ("x\n1,5\n2,05\n", [1.5, 2.05]),
    (",0,1\n0,1.5,2\n", [1.5, 2]), ('"x" "y"\n"1" 1.5 2\n', [1.5, 2])])
def test_a_title_above_a_header_may_hold_numbers(compare, tmp_path, top, table, wanted):
    (tmp_path / "t").write_text(f"{top}\n{table}")
    assert "is taken for a title" in compare("t", np.array(wanted))["notes"][0]


@pytest.mark.parametrize("name, content", [
    ("t", "1.5,2\nx,y\n3,4\n"), ("t", "NA,2\nx,y\n3,4\n"), ("t", "2025\nerror\n3.5\n"),
    ("t", "1 2 3\nx,y\n3.5,4\n"), ("t", "1.5\n2.5\nx,y\n3,4\n"), ("t", "Run 12\n1.5,2\nx,y\n3,4\n"),
    ("t", "about 1.5,2\n3.5,4\n"), ("t:2", "Mon,1.5\nTue,lost\nWed,2.5\n")])
def test_a_row_above_a_line_of_words_is_no_title(compare, tmp_path, name, content):
    (tmp_path / "t").write_text(content)
    assert "line " in compare(name, TABLE, 2)


@pytest.mark.parametrize("name, content, is_doubted", [
    ("t", "2019\n0.5\n0.25\n", True), ("t", "2019\n0.5\n2\n0.25\n", True),
    ("t", "2019\n3\n5\n", True), ("t", "2019,2020\n0.5,1.5\n", True),
    ("t:no-header", "2019\n0.5\n0.25\n", False), ("t:with-header", "2019\n0.5\n0.25\n", False),
    ("t", "1\n2\n3\n", False), ("t", "1\n1.5\n2\n", False), ("t", "x\n2019\n0.5\n", False)])
def test_advice_says_if_its_first_row_may_be_a_header(tmp_path, name, content, is_doubted):
    (tmp_path / "t").write_text(content)
    found = valid(clprec("advise --tolerance 1e-3 --json - --sum", name, POCL, cwd=tmp_path),
                  "advise")
    assert ("may be a header" in found["conclusion"]) == is_doubted
    assert any("add :with-header" in note for note in found["notes"]) == is_doubted

"""Runs the built program, on PoCL or on the driver that plants faults.

CLPREC_BUILD names the build directory, and CLPREC_PROGRAM another build of the program to run.
"""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLPREC_BUILD", ROOT / "build"))
CLPREC = os.path.abspath(os.environ.get("CLPREC_PROGRAM") or BUILD / "clprec")
POCL = ["--icd", "libpocl.so.2"]
# With no fault set, this is PoCL without half, whichever build of PoCL is installed.
FAULTY = ["--icd", str(BUILD / "tests/libfaulty_driver.so")]
INTEL_LIBRARY = BUILD / "spirv-driver/lib/intel-ocl-cpu/libintelocl.so"
needs_intel = pytest.mark.skipif(not INTEL_LIBRARY.exists(),
                                 reason="run scripts/install-spirv-driver")
HOST = ["--", sys.executable, ROOT / "tests/scenarios/programs/host.py"]
X_TO_Y = "--arg random:float:1/item:0:1 --arg out:float:1/item"
needs_oclgrind = pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is missing")
HOSTILE = ('=cmd|"x"!A1 </script><img src=x onerror=alert(1)> ]]> &amp; '
           '| *b* [l](http://e.invalid) `c` \x1b[2J\n# line')


def clprec(*arguments, status=0, faults=None, **options):
    """Runs clprec and checks its exit status. Strings are split at blanks; paths and lists are not.

    `status` may be a tuple only if the caller checks the status against the output.
    """
    words = [CLPREC]
    for argument in arguments:
        words += (argument.split() if isinstance(argument, str)
                  else map(str, argument) if isinstance(argument, list) else [str(argument)])
    done = subprocess.run(words, env={**os.environ, **(faults or {})}, capture_output=True,
                          text=True, **options)
    assert done.returncode in (status if isinstance(status, tuple) else (status,)), (
        words, done.returncode, done.stdout[-3000:], done.stderr[-3000:])
    # A sanitizer exits with 1, as a violation does.
    assert not re.search(r"SUMMARY: \w+Sanitizer", done.stdout + done.stderr), done.stderr[-3000:]
    return done


def record(trace, *program, options="", driver=POCL, **more):
    """Records a program of programs/host.py."""
    return clprec("record --output", trace, driver, options, [*HOST, *program], **more)


def analysis_of(trace, *options, status=0, driver=POCL, **more):
    return valid(clprec("analyze", trace, driver, "--json -", *options, status=status, **more),
                 "analyze")


def planted(body, name="sqrt"):
    """Replaces a scalar float built-in. `root` is the correctly rounded square root."""
    return {"FAULT_PRELUDE": "float planted(float x) { const float root = sqrt((double)x); "
                             f"{body} }}\n#undef {name}\n#define {name} planted"}


def macro(name, definition, real=None):
    """Replaces a built-in by a macro, whose `definition` starts with its parameters.

    `real` declares a function of that name, which calls the original built-in.
    """
    arguments = ", ".join(re.findall(r"(\w+)[,)]", real or ""))
    original = f"{real} {{ return {name}({arguments}); }}\n" if real else ""
    return {"FAULT_PRELUDE": f"{original}#undef {name}\n#define {name}{definition}"}


def build_reproducer(source):
    """Compiles a reproducer. Returns a function that runs it with faults, and gives its status."""
    program, vendors = source.with_suffix(""), source.parent / "vendors"
    subprocess.run(["cc", "-Wall", "-Werror", source, "-lOpenCL", "-o", program], check=True)
    vendors.mkdir(exist_ok=True)
    (vendors / "faulty.icd").write_text(FAULTY[1] + "\n")
    return lambda faults: subprocess.run(
        [program], env={**os.environ, "OCL_ICD_VENDORS": f"{vendors}/", **faults}).returncode


@functools.cache
def schema(kind):
    """The validator of one kind of document. It refuses any field that the schema does not name."""
    whole = json.loads((ROOT / "docs/clprec.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(whole)
    assert {"$ref": f"#/$defs/{kind}"} in whole.pop("anyOf")

    def closed(node):
        if isinstance(node, list):
            return [closed(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return closed(whole["$defs"][node["$ref"].split("/")[-1]])
        node = {key: closed(value) for key, value in node.items()}
        if "allOf" in node:
            parts = node["allOf"]
            node = {"type": "object", "required": sum((p["required"] for p in parts), []),
                    "properties": {k: v for p in parts for k, v in p["properties"].items()}}
        return {**node, "additionalProperties": False} if "required" in node else node

    return jsonschema.Draft202012Validator(closed(whole["$defs"][kind]))


def valid(source, kind="run"):
    """The JSON of a file or of a finished process, checked against the schema."""
    document = json.loads(source.read_text() if isinstance(source, Path) else source.stdout)
    schema(kind).validate(document)
    return document


def kinds(document, key="causes"):
    return {cause["kind"] for cause in document[key]}


def without_timings(path):
    """A saved run, without the fields that differ between equal runs."""
    run = json.loads(path.read_text())
    del run["seconds"]
    for device in run["devices"]:
        for result in device["results"]:
            del result["cost"]
    return run


def hostile_run(path):
    """Writes a run whose every free text would do harm if it were taken for markup."""
    run = json.loads((ROOT / "tests/data/run-format-1.json").read_text())
    device = run["devices"][0]
    device.update(name=HOSTILE, platform=HOSTILE, driver_version=HOSTILE, incidents=[HOSTILE])
    device["results"][0].update(status="error", reason=HOSTILE)
    failing = device["results"][-1]
    failing.update(function=HOSTILE, impl=HOSTILE, bound=HOSTILE)
    failing["witnesses"][0].update(replay=HOSTILE, got=HOSTILE)
    run["absent"] = [{"source": HOSTILE, "reason": HOSTILE, "error": True}]
    path.write_text(json.dumps(run))
    return path

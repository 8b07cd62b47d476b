"""No output replaces a file that the same command reads."""

import pytest
from support import POCL, clprec

RUN = "--function exp --type float --width 1 --effort quick"


@pytest.mark.parametrize("command", [
    f"{RUN} --inputs kept --json kept",
    f"{RUN} --skips kept --csv ./kept",
    f"{RUN} --baseline kept --json kept",
    f"{RUN} --impl kept:mine --html kept",
    "advise --dot kept:float kept:float --tolerance 1e-6 --html kept",
    "kernel other.cl --name k --global 1 --arg in:kept --json kept",
])
def test_an_output_with_the_name_of_an_input_is_refused(command, tmp_path):
    (tmp_path / "kept").write_text("1.5\n")
    assert "is both" in clprec(command, POCL, status=2, cwd=tmp_path).stderr
    assert (tmp_path / "kept").read_text() == "1.5\n"

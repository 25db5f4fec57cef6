import subprocess

import pytest

from lemmacheck.verification.harness.result import Conclusion, Result, SymbolEntry
from lemmacheck.verification.report import tex
from lemmacheck.verification.report.document import Report
from lemmacheck.verification.report.maths import converts
from lemmacheck.verification.report.site import write

TYPESET = [r"\bm{w}", r"\mathscr{F}", r"\lambda_\max", r"x^\top", r"W_\mathrm{in}", r"\hat{\bm{x}}", r"\bm\theta"]
ONLY_ON_A_PAGE = [
    *(r"a \coloneqq b", r"\llbracket x \rrbracket", r"\R^d", r"\cancel{x}", r"\argmax_x f", r"\symbf{x}"),
    *(r"x_\bm{w}", r"\hat\bm x", r"\frac1\sqrt2", r"\left\to x \right.", r"\text{\H{o}}", r"\color{red} x"),
    *(r"\begin{dcases} a & b \end{dcases}", r"\begin{align} a &= b \end{align}"),
]
USES = ["a {} b", "{}{{x}}", "{}{{x}}{{y}}", "{}(", "a{}{{1em}}b", r"{}( x \right)", r"\left( x {})", r"\sum{}_i"]


@pytest.fixture
def compile_appendix(program, tmp_path):
    def run(formulas):
        """Each as a conclusion, a symbol and a definition. Gives the appendix's source."""
        conclusions = [Conclusion("", "as text", latex) for latex in formulas]
        symbols = [SymbolEntry("name", latex, definition=latex) for latex in formulas[:50]]
        write(Report([Result("a", "holds", conclusions=conclusions, symbols=symbols)]), tmp_path)
        command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "appendix.tex"]
        compiled = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert compiled.returncode == 0, compiled.stdout[-1000:]
        return (tmp_path / "appendix.tex").read_text()

    return run


def test_common_notation_is_typeset(compile_appendix):
    source = compile_appendix(TYPESET)
    assert "as text" not in source
    assert r"$\lambda_{\max}$" in source


def test_what_only_a_page_can_typeset_is_printed_as_text(compile_appendix):
    assert all(map(converts, ONLY_ON_A_PAGE))
    assert compile_appendix(ONLY_ON_A_PAGE).count("as text") == len(ONLY_ON_A_PAGE)


def test_every_admitted_command_compiles_also_in_a_script(compile_appendix):
    formulas = [rf"\begin{{{name}}} a & b \\ c & d \end{{{name}}}" for name in sorted(tex.ENVIRONMENTS)]
    for command in sorted(tex.commands() - {r"\begin", r"\end"}):
        use = next(filter(converts, (form.format(command) for form in USES)))
        assert tex.is_portable(use), use
        formulas += [use, "x_" + use.removeprefix("a ")]
    compile_appendix(formulas)

"""The project as others get it: installed outside the checkout, on top of this environment's dependencies."""

import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import browser, page  # noqa: F401 - fixtures
from tests.browser.notebook_steps import cells, choose, editor, toolbar
from tests.serving import Server

CHECKOUT = Path(__file__).resolve().parent.parent
DEMOS = sorted(file.stem for file in (CHECKOUT / "demo_data").glob("*.sql"))


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel_from_sdist(folder):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder / "dist", CHECKOUT, cwd=folder)
    return next(folder.glob("dist/*.whl"))


def git_url(folder):
    """A new repository, so that changes that are not committed yet are tested too."""
    if shutil.which("git") is None:
        pytest.skip("git is missing")
    repository = folder / "repository"
    run("git", "init", repository, cwd=folder)
    git = ["git", "--git-dir", repository / ".git", "--work-tree", CHECKOUT]
    run(*git, "add", "--all", cwd=CHECKOUT)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    run(*git, *author, "commit", "--no-verify", "--message", "Snapshot", cwd=CHECKOUT)
    return f"git+{repository.as_uri()}"


@pytest.fixture(params=[wheel_from_sdist, git_url])
def server(request, tmp_path):
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", vars={"base": environment, "platbase": environment})
    python, command = Path(paths["scripts"], "python"), Path(paths["scripts"], "workbench")
    # A folder named in a .pth file has its own .pth files ignored, and with them an editable install of the checkout.
    Path(paths["purelib"], "dependencies.pth").write_text("\n".join(site.getsitepackages()), "utf-8")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    run(python, "-m", "pip", "install", *offline, request.param(tmp_path), cwd=tmp_path)
    imported = run(python, "-c", "import workbench; print(workbench.__file__)", cwd=tmp_path)
    assert Path(imported.strip()).is_relative_to(environment)

    (tmp_path / "workspace").mkdir()
    with Server(tmp_path / "workspace", command=[command]) as server:
        yield server


def test_every_page_and_demo_is_served(page, server):  # noqa: F811
    page.goto(server.url())
    for demo in DEMOS:
        choose(toolbar(page), "Notebook", demo)
        script = (CHECKOUT / "demo_data" / f"{demo}.sql").read_text("utf-8")
        creation = next(line for line in script.splitlines() if line.startswith("CREATE TABLE"))
        expect(editor(cells(page)).filter(has_text=creation)).to_be_visible()
    assert {file.name for file in (CHECKOUT / "demo_data").iterdir()} == {
        file.name for file in (server.root / "notebooks").iterdir()
    }

    page.get_by_role("link", name="Tables").click()
    expect(page.get_by_test_id("stFileUploader")).to_be_visible()
    page.get_by_role("link", name="Jobs").click()
    expect(page.get_by_text("No jobs yet")).to_be_visible()

"""The extension's sources agree with the protocol, and pass Mozilla's review tool."""

import json
import os
import runpy
import shutil
import subprocess
from pathlib import Path

from mandorvol.builds import write_unpacked

ROOT = Path(__file__).resolve().parents[2]


def test_the_generated_types_are_those_of_the_schemas():
    generator = runpy.run_path(str(ROOT / "scripts" / "generate_types.py"))
    written = generator["TARGET"].read_text("utf-8")
    assert written == generator["declarations"](), "run scripts/generate_types.py"


def test_web_ext_finds_nothing_in_the_firefox_build(tmp_path):
    build = write_unpacked(tmp_path / "build", browser="firefox")
    program = shutil.which("web-ext", path=ROOT / "node_modules" / ".bin")
    assert program, "run npm ci"
    done = subprocess.run(
        [program, "lint", "--output=json", "--source-dir", build],
        capture_output=True,
        env=os.environ | {"NO_UPDATE_NOTIFIER": "1"},
    )
    report = json.loads(done.stdout)
    assert report["errors"] + report["warnings"] + report["notices"] == []

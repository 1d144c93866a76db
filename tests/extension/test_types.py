import runpy
from pathlib import Path

GENERATOR = Path(__file__).resolve().parents[2] / "scripts" / "generate_types.py"


def test_the_generated_types_are_those_of_the_schemas():
    generator = runpy.run_path(str(GENERATOR))
    written = generator["TARGET"].read_text("utf-8")
    assert written == generator["declarations"](), "run scripts/generate_types.py"

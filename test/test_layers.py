"""Imports point one way, and only the nodes know ROS."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "src" / "zap"
# A package may import its own layer and the earlier ones.
LAYERS = [
    {"arrays", "bitsets", "deadline", "errors", "files", "options", "wishes", "words"},
    {"assembly", "examples"},
    {"geometry"},
    {"product"},
    {"disassembly", "stability"},
    {"assume"},
    {"steering", "tools"},
    {"cell", "twin"},
    {"perception"},
    {"robot", "sim", "check"},
    {"search"},
    {"vlm"},
    {"loose", "report", "commission"},
    {"export"},
    {"services", "confirmation", "acceptance", "pipeline", "api", "renewal", "servicing"},
    {"bench", "nodes"},
    {"cli", "__init__", "__main__"},
]
ROS = ("rclpy", "launch", "ament", "zap_interfaces", "rosidl")


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer(name):
    return next((index for index, names in enumerate(LAYERS) if name in names), None)


def test_imports_point_one_way():
    wrong = []
    for path in SOURCE.rglob("*.py"):
        home = path.relative_to(SOURCE).parts[0].removesuffix(".py")
        for name in imports(path):
            top, package, *_ = [*name.split("."), ""]
            upward = top == "zap" and (layer(package) or 0) > layer(home)
            ros = top.startswith(ROS) or top.endswith(("_msgs", "_srvs"))
            if upward or (ros and home != "nodes"):
                wrong.append((str(path.relative_to(SOURCE)), name))
    assert wrong == []


def test_the_check_shares_no_geometry_with_the_planner():
    used = {name for path in (SOURCE / "check").glob("*.py") for name in imports(path)}
    own = {name for name in used if name.startswith("zap.")}
    shared = {"arrays", "assembly", "cell", "check", "deadline", "wishes", "words"}
    others = {name for name in own if name.split(".")[1] not in shared}
    others -= {name for name in own if name.startswith(("zap.tools.shapes.", "zap.tools.names."))}
    assert others == {"zap.robot.planning.verify.robot_faults"}  # only for the robot's claims
    assert not [name for name in used if name.startswith("trimesh")]


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("from zap.cli.main import _parser; _parser()", ["numpy"]),
        (
            "import zap; zap.plan('example:lamp')",
            ["openai", "pydantic", "cv2", "ompl", "numba", "rclpy"],
        ),
    ],
)
def test_slow_imports_stay_off_the_easy_path(code, unwanted):
    probe = f"{code}; import sys; print([name for name in {unwanted} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "[]"


def test_the_robot_plans_below_the_check_and_moves_only_through_the_executor():
    allowed = {  # the modules that may import each of these
        "zap.check": ("check/", "robot/executor.py"),
        "zap.robot.executor": (),
        "zap.robot.execution.build": ("robot/executor.py",),
        "zap.robot.execution": ("robot/execution/", "robot/executor.py"),
        "zap.robot.planning": (
            "robot/planning/",
            "robot/execution/",
            "robot/executor.py",
            "check/",
        ),
    }
    wrong = [
        (str(path), name)
        for path in (*SOURCE.glob("robot/**/*.py"), *SOURCE.glob("check/**/*.py"))
        for name in imports(path)
        for prefix, users in allowed.items()
        if name.startswith(f"{prefix}.") and not str(path.relative_to(SOURCE)).startswith(users)
    ]
    assert wrong == []

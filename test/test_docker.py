"""The image is not built here. These keep its files in step with the code."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from zap.cell.arm import GripperLink
from zap.cell.load import load_cell
from zap.nodes import drivers

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("driver", ["robotiq_85_driver", "ros2_control"])
def test_the_image_installs_each_released_package_that_a_real_cell_needs(driver):
    installed = re.findall(r"ros-jazzy-\S+", (ROOT / "docker/Dockerfile").read_text())
    cell = replace(load_cell(), gripper=GripperLink(driver))
    remedies = " ".join(drivers.required("real", cell, start_gripper=True).values())
    needed = re.findall(r"ros-jazzy-\S+", remedies)
    assert needed and set(needed) <= set(installed)


def test_what_is_copied_into_the_image_exists():
    copied = re.findall("^!(.*)", (ROOT / "docker/Dockerfile.dockerignore").read_text(), re.M)
    assert copied and [name for name in copied if not (ROOT / name).exists()] == []

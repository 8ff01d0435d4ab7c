"""The pip package (`import zap`), which is also the ament_python package `zap_bringup`."""

from setuptools import find_packages, setup

setup(
    name="zap_bringup",
    version="0.1.0",
    description="Zero-shot robotic assembly planner",
    python_requires=">=3.11",
    package_dir={"": "src"},
    packages=find_packages("src", include=["zap", "zap.*"]),
    package_data={"zap": ["py.typed"]},
    entry_points={"console_scripts": ["zap = zap.cli.main:main"]},
)

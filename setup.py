"""The pip package (`import zap`), which is also the ament_python package `zap_bringup`."""

from pathlib import Path

from setuptools import find_packages, setup

NAME = "zap_bringup"

REQUIRES = [
    "airo-models>=0.0.12",  # the UR5e, the 2F-85 and the D435
    "cadquery-ocp-novtk>=8.0.1",  # OpenCASCADE, for STEP
    "dracopy>=2",  # compressed glTF
    "eaik>=1.2",  # inverse kinematics
    "embreex>=4.4",
    "google-genai>=3.12",
    "highspy>=1.16",
    "httpx2>=2.18",
    "libigl>=2.6.3",
    "lxml>=5",  # 3MF
    "manifold3d>=4",
    "matplotlib>=3.8",  # its font, for the PDF
    "msgspec>=0.19",
    "mujoco>=4.2",
    "numpy>=1.26",
    "ompl>=1.7",
    "openai>=3.77",
    "opencv-python-headless>=4.11",
    "pillow>=10.1",
    "pyopengl>=3.1",
    "python-fcl>=0.7",
    "pyyaml>=6",
    "ruamel.yaml>=0.18",  # edits a file and keeps its comments
    "reportlab>=4.2",  # PDF
    "scipy>=1.15",
    "tinyobjloader>=2.0.0rc13",
    "toppra>=0.6",
    "tqdm>=4.66",
    "trimesh>=5.2,<6",
]
DEVELOPMENT = [
    "build",
    "colcon-bash",
    "colcon-defaults",
    "colcon-library-path",
    "colcon-output",
    "colcon-package-selection",
    "colcon-recursive-crawl",
    "colcon-ros",
    "colcon-zsh",
    "empy==3.3.4",  # Jazzy's interface generators need this one
    "hypothesis",
    "mypy",
    "networkx",  # trimesh writes the tests' 3MF files with it
    "numpy<2",  # what Jazzy's binaries need, so the tests run on it
    "playwright",
    "psutil",
    "pypdf",
    "pytest",
    "pytest-xdist",
    "ruff",
    "setuptools>=70.1",
    "types-pyyaml",
    "types-tqdm",
    "uv",
]


def shared(folder: str) -> list[tuple[str, list[str]]]:
    """Every file under `folder`, placed where ROS looks for a package's data."""
    files = (path for path in sorted(Path(folder).rglob("*")) if "__pycache__" not in path.parts)
    return [(f"share/{NAME}/{path.parent}", [str(path)]) for path in files if path.is_file()]


setup(
    name=NAME,
    version="0.1.0",
    description="Zero-shot robotic assembly planner",
    python_requires=">=3.11",
    package_dir={"": "src"},
    packages=find_packages("src", include=["zap", "zap.*"]),
    package_data={"zap": ["**/*"]},
    exclude_package_data={"": ["*.pyc"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *shared("config"),
        *shared("launch"),
    ],
    install_requires=REQUIRES,
    extras_require={"dev": DEVELOPMENT},
    entry_points={
        "console_scripts": ["zap = zap.cli.main:main", "zap_node = zap.nodes.__main__:main"]
    },
)

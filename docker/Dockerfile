# ZAP on ROS 2 Jazzy, with the released drivers, MoveIt and RViz. See docs/real-cell.md.
FROM ros:jazzy-ros-base
SHELL ["/bin/bash", "-o", "pipefail", "-c"]

# ROS keeps only the newest version of each package, so none is pinned. The upgrade keeps the base
# image's libraries in step with them.
# hadolint ignore=DL3005,DL3008
RUN apt-get update \
    && apt-get upgrade --yes \
    && apt-get install --yes --no-install-recommends \
        libegl-mesa0 \
        libegl1 \
        libgl1 \
        libgl1-mesa-dri \
        python3-dev \
        python3-serial \
        python3-venv \
        ros-jazzy-control-msgs \
        ros-jazzy-moveit-kinematics \
        ros-jazzy-moveit-planners-ompl \
        ros-jazzy-moveit-py \
        ros-jazzy-moveit-simple-controller-manager \
        ros-jazzy-parallel-gripper-controller \
        ros-jazzy-realsense2-camera \
        ros-jazzy-robotiq-description \
        ros-jazzy-ros2controlcli \
        ros-jazzy-ros2launch \
        ros-jazzy-rviz2 \
        ros-jazzy-ur-calibration \
        ros-jazzy-ur-dashboard-msgs \
        ros-jazzy-ur-msgs \
        ros-jazzy-ur-robot-driver \
        ros-jazzy-xacro \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/zap
COPY . .
RUN source /opt/ros/jazzy/setup.bash \
    && PIP_NO_CACHE_DIR=1 make setup \
    && install --directory --owner ubuntu --group ubuntu /opt/gripper \
    && usermod --append --groups dialout,plugdev,video ubuntu \
    && echo "source /opt/zap/docker/environment.bash" >> /etc/bash.bashrc

# The base image's user, ubuntu.
USER 1000
WORKDIR /home/ubuntu
ENTRYPOINT ["/bin/bash", "-c", "source /opt/zap/docker/environment.bash && exec \"$@\"", "zap"]
# The simulated cell: no robot is contacted unless its address is given.
CMD ["ros2", "launch", "zap_bringup", "full.launch.py"]

# Sourced for the container's command, and in each of its shells.
source /opt/ros/jazzy/setup.bash
if [[ -f /opt/gripper/install/local_setup.bash ]]; then
  source /opt/gripper/install/local_setup.bash
fi
source /opt/zap/.venv/bin/activate
source /opt/zap/install/local_setup.bash
# The container shares the host's network, where anyone who sees the nodes can move the robot.
export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST

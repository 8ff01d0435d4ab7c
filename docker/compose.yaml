# For a Linux host. docs/real-cell.md describes the variables.
name: zap

services:
  zap:
    build: {context: .., dockerfile: docker/Dockerfile}
    network_mode: host  # the robot connects back to the driver, on ports 50001 to 50004
    ipc: host  # DDS passes images through shared memory
    init: true
    restart: "no"  # nothing that drives a robot starts by itself
    stop_signal: SIGINT
    ulimits: {rtprio: 99, memlock: -1}  # for the driver's 500 Hz loop
    environment: [DISPLAY, ROS_DOMAIN_ID, OPENAI_API_KEY, OPENAI_BASE_URL, GEMINI_API_KEY]
    device_cgroup_rules:
      - c 81:* rmw  # video: the cameras' images
      - c 189:* rmw  # USB: their settings
      - c 188:* rmw  # ttyUSB: the gripper
      - c 226:* rmw  # the GPU, for RViz
    volumes:
      - ${ZAP_HOME:-home}:/home/ubuntu
      - ${GRIPPER_WORKSPACE:-gripper}:/opt/gripper
      - /dev:/dev  # cameras come back under new names when they reset
      - /tmp/.X11-unix:/tmp/.X11-unix:ro

  ursim:  # the robot's own controller software, without an arm
    image: universalrobots/ursim_e-series:5.25.1
    environment: {ROBOT_MODEL: UR5}
    networks:
      ursim: {ipv4_address: 192.168.56.101}
    ports: ["127.0.0.1:6080:6080"]  # the pendant, at /vnc.html
    volumes:
      - ${URCAPS:-urcaps}:/urcaps
      - programs:/ursim/programs
    profiles: [ursim]

networks:
  ursim:
    ipam:
      config: [{subnet: 192.168.56.0/24, gateway: 192.168.56.1}]

volumes:
  gripper:
  home:
  programs:
  urcaps:

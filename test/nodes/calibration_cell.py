"""Runs one node with the calibration's simulated cell behind it, as `zap_node` would.

The executor gets that cell for its devices. sim_cell gets its board, with servos and contact.
"""

import sys
from types import SimpleNamespace

from zap.cell.load import load_cell
from zap.commission.rig import Rig, disturbed
from zap.commission.station import Instruction
from zap.nodes import executor, sim_cell
from zap.nodes.__main__ import main
from zap.nodes.common import calibration
from zap.sim import robot

rig = Rig(disturbed(load_cell(sys.argv.pop(1)), 0))
ask, start = calibration.Caller.ask, sim_cell.SimCellNode.__init__


class WithPaddle(robot.SimulatedRobot):
    def finger_motion(self, gap, force):
        rig.ask(Instruction("give", ""))
        rig.move(gap, force)
        yield True

    def state(self):
        return rig.state()


def start_with_paddle(node, name):
    start(node, name)
    cell = WithPaddle(rig.model, rig.truth)
    node._use(SimpleNamespace(cell=cell))
    print("The paddle is in place", flush=True)


robot.CALIBRATION_ERROR = 0.0
sim_cell.SimCellNode.__init__ = start_with_paddle
calibration.Caller.ask = lambda caller, request: ask(caller, request) and rig.ask(request)
executor.ExecutorNode._choose_backend = lambda _: SimpleNamespace(
    connect=lambda _: rig.devices, gripper=lambda _: rig, joints=lambda: rig.joints
)
main()

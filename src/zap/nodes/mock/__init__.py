"""The simulation, behind the hardware's interfaces."""

"""What keys and a gamepad's buttons mean in menus."""

ENTER = ("ENTER", "RETURN", "NUM_ENTER")
SUBMIT = (*ENTER, "ACCEPT")
ACCEPT = (*SUBMIT, "SPACE")
CANCEL = ("ESCAPE", "BACK")
STEPS = {"UP": -1, "W": -1, "DOWN": 1, "S": 1, "TAB": 1}
TURNS = {"LEFT": -1, "A": -1, "RIGHT": 1, "D": 1}

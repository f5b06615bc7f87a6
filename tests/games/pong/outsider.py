"""A client that is written from the three messages alone, and imports nothing of Backcourt."""

import json
import time

from websockets.sync.client import connect

PATIENCE = 20


class Outsider:
    def __init__(self, port, query="", **options):
        options = {"max_queue": None, "proxy": None, "close_timeout": 1} | options
        self._connecting = connect(f"ws://127.0.0.1:{port}/pong{query}", **options)

    def __enter__(self):
        self.socket = self._connecting.__enter__()
        self.first = self.receive()
        self.init = self.first["payload"]
        return self

    def __exit__(self, *error):
        self.socket.close()

    def receive(self):
        text = self.socket.recv(PATIENCE)
        assert isinstance(text, str)
        return json.loads(text)

    def next(self, action="game:setState", where=lambda payload: True):
        end = time.monotonic() + PATIENCE
        while (message := self.receive())["action"] != action or not where(message["payload"]):
            assert time.monotonic() < end, message
        return message["payload"]

    def until(self, where):
        return self.next(where=where)

    def move(self, dy):
        self.ask("player:move", dy=dy)

    def ask(self, action, **payload):
        message = {"sessionId": self.init["sessionId"], "action": action, "payload": payload}
        self.socket.send(json.dumps(message))

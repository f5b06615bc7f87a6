# One room: on the fullest busy server that has one free, or else on an empty server.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  scheduling: Packed
  selectors:
    - gameServerState: Allocated
      matchLabels:
        agones.dev/fleet: backcourt
        agones.dev/sdk-accepting: "true"
      matchExpressions:
        - key: backcourt-retired
          operator: DoesNotExist
      counters:
        rooms:
          minAvailable: 1
    - gameServerState: Ready
      matchLabels:
        agones.dev/fleet: backcourt
      counters:
        rooms:
          minAvailable: 1
  priorities:
    - type: Counter
      key: rooms
      order: Ascending
  counters:
    rooms:
      action: Increment
      amount: 1

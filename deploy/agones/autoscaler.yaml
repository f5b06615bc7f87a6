apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: backcourt
spec:
  fleetName: backcourt
  policy:
    # Not Counter: that counts the free rooms of retired servers, and so stalls an upgrade.
    type: Buffer
    # All three are in servers. The empty ones must outlast the time that a new node takes to start.
    buffer:
      bufferSize: 2
      minReplicas: 2
      maxReplicas: 100
  sync:
    type: FixedInterval
    fixedInterval:
      seconds: 5

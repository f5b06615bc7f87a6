apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: backcourt
spec:
  fleetName: backcourt
  policy:
    type: Counter
    # All three are in rooms. The buffer must outlast the time that a new node takes to start.
    counter:
      key: rooms
      bufferSize: 50
      minCapacity: 100
      maxCapacity: 5000

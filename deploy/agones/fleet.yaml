apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: backcourt
spec:
  replicas: 2
  scheduling: Packed
  strategy:
    # It spares busy servers. Not RollingUpdate: that can stop before it has retired them all,
    # and newcomers then keep the old ones busy for ever.
    type: Recreate
  # After an upgrade, busy old servers get this label. Newcomers pass them by, so they empty.
  allocationOverflow:
    labels:
      backcourt-retired: "true"
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          protocol: TCPUDP
          containerPort: 7777
      health:
        initialDelaySeconds: 15
        periodSeconds: 5
        failureThreshold: 3
      counters:
        rooms:
          count: 0
          capacity: 500
      eviction:
        safe: Always
      template:
        spec:
          # It covers drain_seconds, and stays within the ten minutes that eviction allows.
          terminationGracePeriodSeconds: 570
          # A Service named backcourt would otherwise set BACKCOURT_PORT.
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            fsGroup: 10001
          containers:
            - name: backcourt
              image: registry.example.org/backcourt:0.2.0
              env:
                - name: BACKCOURT_LIMITS
                  value: rooms=500
                # Without this secret the server takes no front door, and allocations still work.
                - name: BACKCOURT_DOOR_SECRET
                  valueFrom:
                    secretKeyRef:
                      name: backcourt-door
                      key: secret
                      optional: true
                - name: BACKCOURT_METRICS_HOST
                  value: 0.0.0.0
                - name: BACKCOURT_METRICS_PORT
                  value: "9777"
              resources:
                requests:
                  cpu: "1"
                  memory: 256Mi
                # No CPU limit: throttling would pause the tick loop.
                limits:
                  memory: 512Mi
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
              volumeMounts:
                - name: data
                  mountPath: /data
          volumes:
            - name: data
              emptyDir: {}

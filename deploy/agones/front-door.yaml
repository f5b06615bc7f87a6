# It needs the secrets backcourt-door and backcourt-door-tls, which docs/hosting/fleet.md makes.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: backcourt-door
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: backcourt-door
rules:
  - apiGroups: [agones.dev]
    resources: [gameservers]
    verbs: [list, watch]
  - apiGroups: [allocation.agones.dev]
    resources: [gameserverallocations]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [backcourt-bans]
    verbs: [get, patch]
---
# The doors keep the fleet's bans here. It lists no data, so applying it again loses none.
apiVersion: v1
kind: ConfigMap
metadata:
  name: backcourt-bans
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: backcourt-door
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: backcourt-door
subjects:
  - kind: ServiceAccount
    name: backcourt-door
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: backcourt-door
spec:
  replicas: 2
  selector:
    matchLabels:
      app: backcourt-door
  template:
    metadata:
      labels:
        app: backcourt-door
    spec:
      serviceAccountName: backcourt-door
      # The Service would otherwise set variables that begin with BACKCOURT_.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
      containers:
        - name: backcourt
          image: registry.example.org/backcourt:0.2.0
          env:
            - name: BACKCOURT_FLEET
              value: backcourt
            - name: BACKCOURT_DOOR_SECRET
              valueFrom:
                secretKeyRef:
                  name: backcourt-door
                  key: secret
            # Every door shows the same certificate, because clients remember it.
            - name: BACKCOURT_CERTIFICATE
              value: /tls/tls.crt
            - name: BACKCOURT_KEY
              value: /tls/tls.key
            - name: BACKCOURT_METRICS_HOST
              value: 0.0.0.0
            - name: BACKCOURT_METRICS_PORT
              value: "9777"
          readinessProbe:
            httpGet:
              path: /healthz
              port: 9777
            periodSeconds: 2
          livenessProbe:
            httpGet:
              path: /healthz
              port: 9777
            initialDelaySeconds: 15
          resources:
            requests:
              cpu: 250m
              memory: 256Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
          volumeMounts:
            - name: data
              mountPath: /data
            - name: tls
              mountPath: /tls
              readOnly: true
      volumes:
        - name: data
          emptyDir: {}
        - name: tls
          secret:
            secretName: backcourt-door-tls
---
apiVersion: v1
kind: Service
metadata:
  name: backcourt-door
spec:
  type: LoadBalancer
  # So that a door sees each player's own address, for bans and limits.
  externalTrafficPolicy: Local
  selector:
    app: backcourt-door
  ports:
    # A door carries no ticks, and so needs no UDP.
    - name: web
      protocol: TCP
      port: 7777

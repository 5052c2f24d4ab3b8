apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: gradestream-nats
spec:
  serviceName: gradestream-peers
  replicas: 3
  # No server is healthy before a second one is up.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: gradestream-nats}
  template:
    metadata:
      labels: {app.kubernetes.io/name: gradestream-nats}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10002
        runAsGroup: 10002
        fsGroup: 10002
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          # Only preferred, so that a cluster of fewer than three nodes still works.
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app.kubernetes.io/name: gradestream-nats}
      containers:
        - name: nats
          image: nats:2.15.3-alpine
          command: [nats-server, --config, /etc/nats/cluster.conf]
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            # Key by key: with envFrom, a missing key would make "$(ADMIN_PASSWORD)" the password.
            - name: ADMIN_PASSWORD
              valueFrom: {secretKeyRef: {name: gradestream-passwords, key: ADMIN_PASSWORD}}
            - name: SUBMITTER_PASSWORD
              valueFrom: {secretKeyRef: {name: gradestream-passwords, key: SUBMITTER_PASSWORD}}
            - name: WORKER_PASSWORD
              valueFrom: {secretKeyRef: {name: gradestream-passwords, key: WORKER_PASSWORD}}
            - name: READER_PASSWORD
              valueFrom: {secretKeyRef: {name: gradestream-passwords, key: READER_PASSWORD}}
            - name: ROUTE_PASSWORD
              valueFrom: {secretKeyRef: {name: gradestream-passwords, key: ROUTE_PASSWORD}}
            - {name: NATS_ADMIN_PASSWORD, value: "'$(ADMIN_PASSWORD)'"}
            - {name: NATS_SUBMITTER_PASSWORD, value: "'$(SUBMITTER_PASSWORD)'"}
            - {name: NATS_WORKER_PASSWORD, value: "'$(WORKER_PASSWORD)'"}
            - {name: NATS_READER_PASSWORD, value: "'$(READER_PASSWORD)'"}
            - {name: NATS_ROUTE_PASSWORD, value: "'$(ROUTE_PASSWORD)'"}
            - {name: NATS_SERVER_NAME, value: "'$(POD_NAME)'"}
            - {name: NATS_ADVERTISE, value: "'$(POD_NAME).gradestream-peers.$(POD_NAMESPACE).svc:4222'"}
            - name: NATS_ROUTES
              value: >-
                ['nats://route:$(ROUTE_PASSWORD)@gradestream-nats-0.gradestream-peers:6222',
                'nats://route:$(ROUTE_PASSWORD)@gradestream-nats-1.gradestream-peers:6222',
                'nats://route:$(ROUTE_PASSWORD)@gradestream-nats-2.gradestream-peers:6222']
            # Below the volume's size, so that writes are refused before the disk is full.
            - {name: NATS_MAX_STORE, value: 18GB}
            - {name: GOMEMLIMIT, value: 1600MiB}
          ports:
            - {name: client, containerPort: 4222}
            - {name: cluster, containerPort: 6222}
            - {name: monitor, containerPort: 8222}
          # Passes once every stream has caught up, which holds back the next step of a rolling update.
          startupProbe:
            httpGet: {path: /healthz, port: monitor}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 360
          readinessProbe:
            httpGet: {path: "/healthz?js-server-only=true", port: monitor}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: "/healthz?js-enabled-only=true", port: monitor}
            periodSeconds: 30
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/nats, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - name: config
          configMap: {name: gradestream-nats}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: gradestream-nats
spec:
  selector: {app.kubernetes.io/name: gradestream-nats}
  ports:
    - {name: client, port: 4222, targetPort: client}
    - {name: monitor, port: 8222, targetPort: monitor}
---
apiVersion: v1
kind: Service
metadata:
  name: gradestream-peers
spec:
  clusterIP: None
  # Servers must find each other before any is ready.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: gradestream-nats}
  ports:
    - {name: cluster, port: 6222, targetPort: cluster}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gradestream-nats
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: gradestream-nats}

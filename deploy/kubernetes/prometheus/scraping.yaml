apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: gradestream-worker
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: gradestream-worker}
  podMetricsEndpoints:
    - {port: http, path: /metrics, interval: 30s}

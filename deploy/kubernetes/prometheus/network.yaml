apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gradestream-prometheus
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: gradestream-worker}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 8080}]

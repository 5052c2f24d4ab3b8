apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gradestream-keda
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: gradestream-nats}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: keda}
      ports: [{port: 8222}]

# Workers run strangers' code: they reach the broker and DNS, and nothing reaches them.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gradestream-worker
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [gradestream-worker, gradestream-init]}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: gradestream-nats}
      ports: [{port: 4222}]
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
# Any pod may try to log in. The monitoring port has no login, and stays closed.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gradestream-nats
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: gradestream-nats}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: {}
      ports: [{port: 4222}]
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: gradestream-nats}
      ports: [{port: 6222}]

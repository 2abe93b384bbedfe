# A cluster for the Dask operator. Push the image of deploy/Dockerfile, name it below and in job.yaml, and:
#   deploy/make-certificates tls && kubectl create secret generic kinlang-tls --from-file=tls
#   kubectl create secret generic kinlang-storage --from-env-file=storage.env   # AWS_ACCESS_KEY_ID and so on
#   kubectl apply -f deploy/kubernetes/cluster.yaml
apiVersion: kubernetes.dask.org/v1
kind: DaskCluster
metadata:
  name: kinlang
spec:
  scheduler:
    spec:
      securityContext: &unprivileged {runAsNonRoot: true, fsGroup: 1000}
      volumes: &volumes
        - {name: tls, secret: {secretName: kinlang-tls, defaultMode: 288}}
      containers:
        - name: scheduler
          image: &image registry.example.org/kinlang:0.2.0
          args: [dask, scheduler, --protocol=tls]
          volumeMounts: &mounts
            - {name: tls, mountPath: /tls, readOnly: true}
          ports:
            - {name: tcp-comm, containerPort: 8786, protocol: TCP}
            - {name: http-dashboard, containerPort: 8787, protocol: TCP}
          readinessProbe:
            tcpSocket: {port: http-dashboard}
    service:
      type: ClusterIP
      selector: {dask.org/cluster-name: kinlang, dask.org/component: scheduler}
      ports:
        - {name: tcp-comm, port: 8786, targetPort: tcp-comm, protocol: TCP}
        - {name: http-dashboard, port: 8787, targetPort: http-dashboard, protocol: TCP}
  worker:
    replicas: 16
    spec:
      securityContext: *unprivileged
      volumes: *volumes
      containers:
        - name: worker
          image: *image
          args: [dask, worker, "tls://kinlang-scheduler:8786", --name=$(DASK_WORKER_NAME), --nthreads=1]
          volumeMounts: *mounts
          envFrom:
            - secretRef: {name: kinlang-storage}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
---
# The dashboard has no login, so only the cluster's own pods may reach its pods. Use kubectl port-forward.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: kinlang
spec:
  podSelector:
    matchLabels: {dask.org/cluster-name: kinlang}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {dask.org/cluster-name: kinlang}
        - podSelector:
            matchLabels: {app: kinlang-job}

# A job on the cluster of cluster.yaml: kubectl create -f deploy/kubernetes/job.yaml
# If its pod is lost, the next one resumes the work.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: kinlang-
spec:
  backoffLimit: 3
  template:
    metadata:
      labels: {app: kinlang-job}
    spec:
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, fsGroup: 1000}
      volumes:
        - {name: tls, secret: {secretName: kinlang-tls, defaultMode: 288}}
      containers:
        - name: kinlang
          image: registry.example.org/kinlang:0.2.0
          args:
            - kinlang
            - tag
            - s3://bucket/model.zarr
            - s3://bucket/corpus/
            - --output=s3://bucket/tagged.zarr
            - --scheduler=tls://kinlang-scheduler:8786
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
          envFrom:
            - secretRef: {name: kinlang-storage}

# kinlang JOB ... --cluster deploy/ssh.yaml
# Every host needs kinlang under the same path as here, a login without a password, and the files of
# deploy/make-certificates in ~/.kinlang-tls.
class: distributed.SSHCluster
options:
  hosts: [head, node1, node2]  # The first runs the scheduler, and the others the workers.
  worker_options:
    n_workers: 8  # on each host
    nthreads: 1
  scheduler_options:
    port: 0
    protocol: tls
    dashboard_address: 127.0.0.1:8787
dask:
  distributed.comm:
    default-scheme: tls
    require-encryption: true
    tls:
      ca-file: ${HOME}/.kinlang-tls/certificate.pem
      scheduler: &identity
        cert: ${HOME}/.kinlang-tls/certificate.pem
        key: ${HOME}/.kinlang-tls/key.pem
      worker: *identity
      client: *identity

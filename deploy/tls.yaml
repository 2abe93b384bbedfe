# Dask's settings for TLS. The image of deploy/Dockerfile has these; deploy/make-certificates writes a copy.
distributed:
  comm:
    default-scheme: tls
    require-encryption: true
    tls:
      ca-file: /tls/certificate.pem
      scheduler: &identity
        cert: /tls/certificate.pem
        key: /tls/key.pem
      worker: *identity
      client: *identity

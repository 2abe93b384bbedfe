# kinlang JOB ... --cluster deploy/slurm.yaml, on a login node or in a job of its own.
# The scheduler runs in that process. The working folder and kinlang must be on a shared file system.
class: dask_jobqueue.SLURMCluster
options:
  cores: 8  # of each SLURM job
  processes: 8
  memory: 16GB
  walltime: "02:00:00"
  # queue: ...
  # account: ...
  security: true  # TLS, with certificates that last as long as the job
  shared_temp_directory: .
  scheduler_options:
    dashboard_address: 127.0.0.1:0
workers: 64

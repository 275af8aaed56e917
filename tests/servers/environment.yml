# The database servers that the tests start. `./dev` installs them into .dev/servers when first needed.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mongodb=8
  - mysql-client=9.6
  - mysql-server=9.6
  - nginx=1.31
  - postgresql=18
  - valkey-server=9.1

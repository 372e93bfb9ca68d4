# The module's root is the folder above this one.
name: arcprof
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig

# colcon looks no further once it finds the root's package.xml, so name src/ too.
build:
  base-paths: [., src]
  symlink-install: true

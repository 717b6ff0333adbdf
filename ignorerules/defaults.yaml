# Every write moves these, ours included, whether or not it changed anything.
type: "*"
adr: 0001-hash-the-normalized-get
ignore:
  - /systemData/lastModified*

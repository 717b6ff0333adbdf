# Every write moves these, ours included, whether or not it changed anything.
- type: "*"
  adr: 0001-hash-the-normalized-get
  ignore:
    - /systemData/lastModified*
  cases:
    - name: a write changes nothing
      type: Microsoft.AppConfiguration/configurationStores
      baseline: {systemData: {lastModifiedAt: "2025-01-01T00:00:00Z", lastModifiedBy: operator}}
      observed: {systemData: {lastModifiedAt: "2025-02-01T00:00:00Z", lastModifiedBy: pipeline}}
      expect: skip
    - name: the resource is deleted and made again
      type: Microsoft.AppConfiguration/configurationStores
      baseline: {systemData: {createdAt: "2025-01-01T00:00:00Z"}}
      observed: {systemData: {createdAt: "2025-02-01T00:00:00Z"}}
      expect: put

# Times of creation. Each tells one incarnation from the next, so it counts, but its spelling does not.

- type: "*"
  adr: 0024-two-spellings-of-one-instant
  instants:
    - /systemData/createdAt
    - /properties/createdAt
    - /properties/createdOn
    - /properties/createdDate
    - /properties/createdTime
    - /properties/creationDate
    - /properties/creationTime
    - /properties/timeCreated
  cases:
    - name: the same time is spelt another way
      type: Microsoft.DocumentDB/databaseAccounts
      baseline:
        systemData: {createdAt: "2025-03-01T08:00:00.12Z"}
        properties:
          createdAt: "2025-03-01T08:00:00.12Z"
          createdOn: "2025-03-01T08:00:00.12Z"
          createdDate: "2025-03-01T08:00:00.12Z"
          createdTime: "2025-03-01T08:00:00.12Z"
          creationDate: "2025-03-01T08:00:00.12Z"
          creationTime: "2025-03-01T08:00:00.12Z"
          timeCreated: "2025-03-01T08:00:00.12Z"
      observed:
        systemData: {createdAt: "2025-03-01T08:00:00.1200000+00:00"}
        properties:
          createdAt: "2025-03-01T08:00:00.1200000+00:00"
          createdOn: "2025-03-01T08:00:00.1200000+00:00"
          createdDate: "2025-03-01T08:00:00.1200000+00:00"
          createdTime: "2025-03-01T08:00:00.1200000+00:00"
          creationDate: "2025-03-01T08:00:00.1200000+00:00"
          creationTime: "2025-03-01T08:00:00.1200000+00:00"
          timeCreated: "2025-03-01T08:00:00.1200000+00:00"
      expect: skip
    - name: the same clock time in another zone
      type: Microsoft.DocumentDB/databaseAccounts
      baseline: {systemData: {createdAt: "2025-03-01T08:00:00Z"}}
      observed: {systemData: {createdAt: "2025-03-01T08:00:00+01:00"}}
      expect: put

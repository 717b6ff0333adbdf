# Changes that Azure cannot make in place. Providers invent codes freely, but from few words.

- type: "*"
  adr: 0025-types-that-break-the-contract
  permanentErrors:
    - code: "*ChangeNotAllowed"
      cure: &replace >-
        Azure cannot make this change in place. Undo the edit, so that the body has the value that Azure has. Or create
        a new resource from an object with another name, move over, and delete the old object, which destroys the old resource and all its data
    - {code: "*CannotBeChanged", cure: *replace}
    - {code: "CannotChange*", cure: *replace}
    - {code: "*ImmutableProperty*", cure: *replace}
    - {code: "*PropertyCannotBeUpdated", cure: *replace}
    - {code: "*ZonesCannotBeModified", cure: *replace}
    - {code: RoleAssignmentUpdateNotPermitted, cure: *replace}
    # The cause is a detail of a general error, or only the message tells it.
    - {code: "*", message: "PropertyChangeNotAllowed", cure: *replace}
    - {code: "*", message: "immutable property", cure: *replace}
    - {code: "*", message: "cannot be changed after", cure: *replace}
    - code: InvalidResource*Location
      cure: >-
        Azure cannot move a resource to another location. Set location to the one that it has. Or create a new resource
        from an object with another name, move over, and delete the old object, which destroys the old resource and all its data

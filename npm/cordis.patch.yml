- insert:
    - id: dsh-doctor
      name: dsh-doctor

ohio:
  url: https://example.org/notices
  fields: [{name: employer, key: true}, city, "workers:int", "filed:date"]
  schedule: "0 6 * * 1-5"

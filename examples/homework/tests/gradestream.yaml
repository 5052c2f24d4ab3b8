time_limit: 1s
exercises: [sum, max]
points: {"sum/secret": 6, "max/secret": 4}

with: [driver.c, driver.py]

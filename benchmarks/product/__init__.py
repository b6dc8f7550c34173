"""Times the whole product as its users meet it: real server, real workers, real browser."""

"""The scout: opens a site that scripts build in Chromium, to learn a recipe that plain HTTP can follow."""

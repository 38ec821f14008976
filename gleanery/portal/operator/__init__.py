"""The pages that change a project. They need the password, if there is one."""

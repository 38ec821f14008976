"""How complete and accurate a site's data is: the publishing gate, gold files, accuracy and health."""

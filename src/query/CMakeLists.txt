ingle_folder(query USES compare native store)

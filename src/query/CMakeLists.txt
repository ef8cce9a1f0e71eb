ingle_folder(query USES compare store)

ingle_folder(query USES analysis store)

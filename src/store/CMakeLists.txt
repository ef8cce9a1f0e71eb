ingle_folder(store USES profile sql)

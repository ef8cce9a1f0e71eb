ingle_folder(record USES sources native)

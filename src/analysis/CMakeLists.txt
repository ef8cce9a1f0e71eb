ingle_folder(analysis USES profile)

ingle_folder(analysis USES symbols)

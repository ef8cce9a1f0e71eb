ingle_folder(assembly USES compare lnt)

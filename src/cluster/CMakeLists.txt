ingle_folder(cluster USES access collect jobs report runs)

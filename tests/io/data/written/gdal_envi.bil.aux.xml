<PAMDataset>
  <Metadata domain="ENVI">
    <MDI key="samples">5</MDI>
    <MDI key="lines">6</MDI>
    <MDI key="bands">4</MDI>
    <MDI key="header_offset">0</MDI>
    <MDI key="file_type">ENVI Standard</MDI>
    <MDI key="data_type">4</MDI>
    <MDI key="interleave">bil</MDI>
    <MDI key="byte_order">0</MDI>
  </Metadata>
  <Metadata domain="IMAGE_STRUCTURE">
    <MDI key="INTERLEAVE">LINE</MDI>
  </Metadata>
  <PAMRasterBand band="1">
    <Description>Band 1 (450 Nanometers)</Description>
    <NoDataValue le_hex_equiv="000000E0FFFFEFC7">-3.40282346638529E+38</NoDataValue>
  </PAMRasterBand>
  <PAMRasterBand band="2">
    <Description>Band 2 (550.5 Nanometers)</Description>
    <NoDataValue le_hex_equiv="000000E0FFFFEFC7">-3.40282346638529E+38</NoDataValue>
  </PAMRasterBand>
  <PAMRasterBand band="3">
    <Description>Band 3 (650 Nanometers)</Description>
    <NoDataValue le_hex_equiv="000000E0FFFFEFC7">-3.40282346638529E+38</NoDataValue>
  </PAMRasterBand>
  <PAMRasterBand band="4">
    <Description>Band 4 (850.25 Nanometers)</Description>
    <NoDataValue le_hex_equiv="000000E0FFFFEFC7">-3.40282346638529E+38</NoDataValue>
  </PAMRasterBand>
</PAMDataset>
